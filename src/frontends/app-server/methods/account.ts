// Tiro has keys but no hosted account, so most of these answer as a signed-out Codex does.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { type Call, type Methods, maybeText, method, refused } from "./method.ts";

const NEED_AN_ACCOUNT = `
  account/rateLimits/read account/rateLimitResetCredit/consume account/usage/read
  account/workspaceMessages/read account/sendAddCreditsNudgeEmail account/voiceSettings/read
  account/voiceSettings/write account/gatewayOAuth/read account/gatewayOAuth/login account/gatewayOAuth/cancel
  account/bedrock/discover account/bedrock/setup account/bedrock/checkGovCloudRequirements account/gcp/setup
  accountSession/switch userVerification/status userVerification/enroll userVerification/delete
  userVerification/verify userVerification/cancel remoteControl/enable remoteControl/disable
  remoteControl/pairing/start remoteControl/pairing/status remoteControl/client/list remoteControl/client/revoke
  app/read plugin/search plugin/skill/read plugin/share/list plugin/share/save
  plugin/share/updateTargets plugin/share/checkout plugin/share/delete feedback/upload`;

const SIGNED_OUT = refused(
  "codex account authentication required. Tiro works with API keys, and has no account.",
);

export const ACCOUNT_METHODS: Methods = {
  ...Object.fromEntries(
    NEED_AN_ACCOUNT.trim()
      .split(/\s+/)
      .map((name) => [name, SIGNED_OUT]),
  ),

  "account/read": (_params, call) => {
    const { hasKey, requiresOpenaiAuth } = openaiAuth(call);
    return { account: hasKey ? { type: "apiKey" } : null, requiresOpenaiAuth };
  },

  getAuthStatus: (_params, call) => {
    const { hasKey, requiresOpenaiAuth } = openaiAuth(call);
    return { authMethod: hasKey ? "apikey" : null, authToken: null, requiresOpenaiAuth };
  },

  "account/login/start": method(
    v.object({ type: v.string(), apiKey: maybeText }),
    async ({ type, apiKey }, { engine, reply, broadcast }) => {
      if (type !== "apiKey" || !apiKey)
        throw new TiroError("Tiro has no account to sign in to. Use an API key.");
      await engine.request("saveKey", { provider: "openai", key: apiKey });
      reply({ type });
      broadcast("account/login/completed", { loginId: null, success: true, error: null });
      broadcast("account/updated", { authMode: "apikey", planType: null });
    },
  ),

  "account/logout": async (_params, call) => {
    await call.engine.removeKeys("openai");
    // A key in the environment, or in Codex's home, still counts.
    const { hasKey } = openaiAuth(call);
    call.reply({});
    call.broadcast("account/updated", { authMode: hasKey ? "apikey" : null, planType: null });
  },

  "account/login/cancel": () => ({ status: "notFound" }),
  "account/securitySetup/read": () => ({ notice: null }),
  "accountSession/list": () => ({ activeSessionId: null, sessions: [] }),
  "remoteControl/status/read": () => ({ status: "disabled", serverName: "", installationId: "" }),
  "app/list": () => ({ data: [], nextCursor: null }),
  "app/installed": () => ({ apps: [] }),
};

function openaiAuth({ engine, config }: Call): { hasKey: boolean; requiresOpenaiAuth: boolean } {
  const { provider, search } = engine.readConfig(config).model;
  const requiresOpenaiAuth = provider.id === "openai" && search === undefined;
  return { hasKey: provider.id === "openai" && provider.auth.type !== "missing", requiresOpenaiAuth };
}
