export const serverWorkloads = {};
