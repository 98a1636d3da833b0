import type { Page } from '@playwright/test';

export type Scheme = 'light' | 'dark';

/** Theme parameters in the manner of Telegram's own light and night themes. */
export const THEMES = {
  light: {
    bg_color: '#ffffff',
    secondary_bg_color: '#efeff4',
    section_bg_color: '#ffffff',
    text_color: '#000000',
    hint_color: '#8e8e93',
    link_color: '#007aff',
    button_color: '#007aff',
    button_text_color: '#ffffff',
    destructive_text_color: '#ff3b30',
  },
  dark: {
    bg_color: '#17212b',
    secondary_bg_color: '#0e1621',
    section_bg_color: '#17212b',
    text_color: '#f5f5f5',
    hint_color: '#708499',
    link_color: '#6ab3f3',
    button_color: '#5288c1',
    button_text_color: '#ffffff',
    destructive_text_color: '#ec3942',
  },
};

export type HostCall = { name: string; params: Record<string, unknown> };

/** The fragment with which Telegram opens a Mini App. */
export function launchFragment(initData: string, scheme: Scheme): string {
  return `#${new URLSearchParams({
    tgWebAppData: initData,
    tgWebAppVersion: '9.0',
    tgWebAppPlatform: 'ios',
    tgWebAppThemeParams: JSON.stringify(THEMES[scheme]),
  })}`;
}

/** The Telegram client around a page: it hears the app's calls, answers those that have answers, and sends events. */
export async function startTelegramHost(page: Page, firstScheme: Scheme) {
  const calls: HostCall[] = [];
  const deviceStorage = new Map<unknown, unknown>();
  const noInsets = { top: 0, bottom: 0, left: 0, right: 0 };
  let scheme = firstScheme;

  const emit = (eventType: string, eventData?: object) =>
    page.evaluate(
      (data) => void dispatchEvent(new MessageEvent('message', { data, source: window.parent })),
      JSON.stringify({ eventType, eventData }),
    );
  const sendTheme = () => emit('theme_changed', { theme_params: THEMES[scheme] });

  const answers: Record<string, (params: HostCall['params']) => Promise<void>> = {
    web_app_request_theme: sendTheme,
    web_app_request_safe_area: () => emit('safe_area_changed', noInsets),
    web_app_request_content_safe_area: () => emit('content_safe_area_changed', noInsets),
    web_app_device_storage_get_key: ({ req_id, key }) =>
      emit('device_storage_key_received', { req_id, value: deviceStorage.get(key) ?? null }),
    web_app_device_storage_save_key({ req_id, key, value }) {
      deviceStorage.set(key, value);
      return emit('device_storage_key_saved', { req_id });
    },
  };

  await page.exposeFunction('toTelegram', (name: string, json?: string) => {
    const params = JSON.parse(json || '{}');
    calls.push({ name, params });
    // The page may be gone by the time of the answer.
    answers[name]?.(params).catch(() => {});
  });
  await page.addInitScript('window.TelegramWebviewProxy = { postEvent: (name, json) => void toTelegram(name, json) }');

  const last = (name: string) => calls.findLast((call) => call.name === name)?.params;
  return {
    calls,
    emit,
    /** The parameters of the app's latest call of that name. */
    last,
    backButtonShown: () => last('web_app_setup_back_button')?.is_visible === true,
    setScheme(next: Scheme) {
      scheme = next;
      return sendTheme();
    },
  };
}
export type TelegramHost = Awaited<ReturnType<typeof startTelegramHost>>;
