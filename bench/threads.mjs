export const threadsWorkloads = {};
