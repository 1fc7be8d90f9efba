export const tuiPlugins = [];
