/** Takes OpenTelemetry's ES modules in place of its CommonJS ones, so that what Tiro does not use is left out. */
export const otelModules = {
  name: "otel-modules",
  async resolveId(source, importer, options) {
    if (!source.startsWith("@opentelemetry/")) return null;
    const { id } = await this.resolve(source, importer, options);
    return { id: id.replace(/([\\/]build[\\/])src(?=[\\/])/, "$1esm"), moduleSideEffects: false };
  },
};
