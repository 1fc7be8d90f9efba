// The build puts this in place of the MCP SDK's shims. Those bundle Ajv, which only checks the replies to the
// SDK's own `elicitInput`, and Tiro checks replies itself.
export { default as process } from "node:process";

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("This build has no JSON Schema validator.");
  }
}
