// A Signpost client for the web and React Native. It needs only fetch.

export type Platform = "ios" | "android" | "web";

/** What a link means to the app. */
export interface Opening {
  shortUrl: string;
  /** What to show: the platform's deep link, or else the same as url. */
  deepLink: string;
  url: string;
  data: Record<string, string>;
  /** The values of the link's pattern. */
  params: Record<string, string>;
  /** The short link's own query. */
  query: Record<string, string>;
  utm: Partial<Record<"source" | "medium" | "campaign" | "term" | "content", string>>;
  minVersion?: string;
  sharedBy?: string;
  /** Send it to your server, which reports conversions with it. */
  clickId?: string;
}

export interface ShareLink {
  url: string;
  /** Your own id for the user who shares. */
  sharedBy?: string;
  /** Opens the app, on iOS and on Android. */
  deepLink?: string;
  data?: Record<string, string>;
  preview?: { title?: string; description?: string; image?: string };
}

/** localStorage and React Native's AsyncStorage both fit. */
export interface Storage {
  getItem(key: string): string | null | Promise<string | null>;
  setItem(key: string, value: string): void | Promise<void>;
}

export interface Options {
  /** A short domain, such as https://go.shop.example. */
  origin: string;
  platform: Platform;
  /** For share links: a token with the create scope and allowedHosts. */
  token?: string;
  /** For a whole call. Left out, 10 seconds. */
  timeoutMs?: number;
}

/** denied is a missing or wrong password or token, and gone a link that has ended. */
export type ErrorKind = "timeout" | "network" | "denied" | "notFound" | "gone" | "invalid" | "rateLimited" | "server";

export class SignpostError extends Error {
  override readonly name = "SignpostError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

const installKey = "signpost.installRedeemed";

export class Signpost {
  private readonly options: Options;

  constructor(options: Options) {
    this.options = options;
  }

  /** Says what the link that opened the app means, and counts an open. */
  resolve(url: string, password?: string): Promise<Opening> {
    return this.post("resolve", { url, password, platform: this.options.platform });
  }

  /**
   * Returns the link that the app was installed from, once, and otherwise null. Call it on every launch:
   * after a failure it tries again, and after an answer it no longer calls read.
   * read returns Google Play's install referrer, or on iOS the clipboard's text.
   */
  async redeemInstall(storage: Storage, read: () => string | null | Promise<string | null>): Promise<Opening | null> {
    if (await storage.getItem(installKey)) return null;
    // Only the token is sent, since a clipboard may hold anything.
    const token = (await read())?.match(/sp_install=([\w-]+)/)?.[1];
    let opening: Opening | null = null;
    try {
      if (token) opening = await this.post("installs", { token, platform: this.options.platform });
    } catch (error) {
      if (!(error instanceof SignpostError && (error.kind === "notFound" || error.kind === "gone"))) throw error;
    }
    await storage.setItem(installKey, "true");
    return opening;
  }

  /** Returns a short URL. The same request gives the same one. */
  async share({ deepLink, ...link }: ShareLink): Promise<string> {
    const body = { ...link, ios: { deepLink }, android: { deepLink } };
    return (await this.post<{ shortUrl: string }>("share-links", body, this.options.token)).shortUrl;
  }

  private async post<Answer>(call: string, body: object, token?: string): Promise<Answer> {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), this.options.timeoutMs ?? 10_000);
    try {
      const response = await fetch(`${this.options.origin.replace(/\/$/, "")}/api/v1/${call}`, {
        method: "POST",
        headers: { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}) },
        body: JSON.stringify(body),
        signal: abort.signal,
      });
      return parse(response.status, await response.text());
    } catch (error) {
      if (error instanceof SignpostError) throw error;
      throw new SignpostError(abort.signal.aborted ? "timeout" : "network", String(error));
    } finally {
      clearTimeout(timer);
    }
  }
}

const kindOfStatus: Record<number, ErrorKind> = {
  401: "denied",
  403: "denied",
  404: "notFound",
  409: "invalid",
  410: "gone",
  422: "invalid",
  429: "rateLimited",
};

function parse<Answer>(status: number, text: string): Answer {
  let answer: Answer & { detail?: string };
  try {
    answer = JSON.parse(text);
  } catch {
    throw new SignpostError("server", `the answer, with status ${status}, is not JSON`);
  }
  if (status !== 200) throw new SignpostError(kindOfStatus[status] ?? "server", answer?.detail ?? `status ${status}`);
  return answer;
}
