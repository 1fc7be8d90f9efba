export const tuiWorkloads = {};
