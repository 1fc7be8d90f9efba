import type { GenericSchema, InferInput, InferOutput } from "valibot";

/** What `Schema` yields. It does not compile unless the schema accepts every value of the API's official type. */
export type Reads<Schema extends GenericSchema, _Official extends InferInput<Schema>> = InferOutput<Schema>;
