export const checkpointsWorkloads = {};
