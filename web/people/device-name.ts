/** In this order, since an iPhone also says "Mac" and Android also says "Linux". */
const KINDS = ['iPhone', 'iPad', 'Android', 'Windows', 'Mac', 'Linux'];
/** In this order, since each also names those after it. */
const BROWSERS = Object.entries({
  Edge: /Edg\w*\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
});

/** A first name for a device, such as "Pixel 8 (Telegram)" or "Mac (Telegram Web, Firefox)". `platform` is Telegram's. */
export function deviceName(userAgent: string, platform: string | null): string {
  // Telegram for Android adds the model, which the browser's own part no longer tells.
  const model = /Telegram-Android\/\S+ \(([\w .+-]{2,30});/.exec(userAgent)?.[1];
  const kind = model ?? KINDS.find((one) => userAgent.includes(one)) ?? 'Device';
  const browser = BROWSERS.find(([, sign]) => sign.test(userAgent))?.[0] ?? 'browser';
  const program = !platform ? browser : platform.startsWith('web') ? `Telegram Web, ${browser}` : 'Telegram';
  return `${kind} (${program})`;
}
