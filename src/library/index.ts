// The package's only export. api.d.ts says what each name promises.
import { SystoleError as ClientError } from "../client/errors.ts";
import type * as Api from "./api.d.ts";

export { connect } from "./cluster.ts";
export { simulate } from "./simulate.ts";
export const SystoleError: typeof Api.SystoleError = ClientError;
