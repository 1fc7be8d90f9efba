import { HttpsProxyAgent } from "https-proxy-agent";

type Connect = HttpsProxyAgent<string>["connect"];

/** Destroying a request does not reach a tunnel that is still being opened, so it follows `tunnelSignal`. */
export class TunnelAgent extends HttpsProxyAgent<string> {
  override connect(
    request: Parameters<Connect>[0],
    options: Parameters<Connect>[1] & { tunnelSignal?: AbortSignal },
  ): ReturnType<Connect> {
    Object.assign(this.connectOpts, { signal: options.tunnelSignal });
    return super.connect(request, options);
  }
}
