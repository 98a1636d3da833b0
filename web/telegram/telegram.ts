import { createPostEvent, on, type PostEventFn, request, type SafeAreaInsets, supports } from '@telegram-apps/bridge';
import { launch } from './launch.ts';
import { applyPalette, paletteOf, type Theme } from './theme.ts';

/** Does nothing in a plain browser, and for methods that this Telegram is too old for. */
const post: PostEventFn = launch.inTelegram ? createPostEvent(launch.version, () => {}) : () => {};

function showTheme(theme: Theme): void {
  const palette = paletteOf(theme, matchMedia('(prefers-color-scheme: dark)').matches);
  applyPalette(palette);
  post('web_app_set_header_color', { color_key: 'secondary_bg_color' });
  post('web_app_set_background_color', { color: palette.colors.page });
  post('web_app_set_bottom_bar_color', { color: palette.colors.page });
}

function bindInsets(name: string): (insets: SafeAreaInsets) => void {
  return (insets) => {
    for (const [side, size] of Object.entries(insets)) {
      document.documentElement.style.setProperty(`--${name}-${side}`, `${size}px`);
    }
  };
}

/** Takes the theme and safe areas from Telegram, or from the system in a plain browser, and follows their changes. */
export function initTelegram(): void {
  showTheme(JSON.parse(launch.themeParams ?? '{}'));
  if (!launch.inTelegram) {
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => showTheme({}));
    return;
  }
  on('theme_changed', (event) => showTheme(event.theme_params));
  on('safe_area_changed', bindInsets('device'));
  on('content_safe_area_changed', bindInsets('telegram'));
  on('reload_iframe', () => {
    post('iframe_will_reload');
    location.reload();
  });
  post('iframe_ready', { reload_supported: true });
  post('web_app_request_theme');
  post('web_app_request_safe_area');
  post('web_app_request_content_safe_area');
  // Otherwise scrolling back through a timeline drags the whole app shut.
  post('web_app_setup_swipe_behavior', { allow_vertical_swipe: false });
  post('web_app_expand');
  post('web_app_ready');
}

export const hasBackButton = launch.inTelegram && supports('web_app_setup_back_button', launch.version);

export function showBackButton(visible: boolean): void {
  post('web_app_setup_back_button', { is_visible: visible });
}

export function onBackButton(listener: () => void): void {
  if (hasBackButton) on('back_button_pressed', listener);
}

/** A minimised Mini App stays visible to the page, so only Telegram can say that nobody is looking. */
export function onMinimised(listener: (minimised: boolean) => void): void {
  if (launch.inTelegram) on('visibility_changed', (event) => listener(!event.is_visible));
}

export function haptic(kind: 'success' | 'warning' | 'error' | 'select'): void {
  post(
    'web_app_trigger_haptic_feedback',
    kind === 'select' ? { type: 'selection_change' } : { type: 'notification', notification_type: kind },
  );
}

export function openLink(url: string): void {
  if (launch.inTelegram) post('web_app_open_link', { url });
  else open(url, '_blank', 'noopener,noreferrer');
}

/** Telegram's apps ignore a page's own downloads, and fetch only https addresses for it. */
export function downloadFile(url: string, name: string): void {
  if (!launch.inTelegram) Object.assign(document.createElement('a'), { href: url, download: name }).click();
  else if (url.startsWith('https:') && supports('web_app_request_file_download', launch.version))
    post('web_app_request_file_download', { url, file_name: name });
  else openLink(url);
}

export function closeApp(): void {
  post('web_app_close');
}

const STORAGE_WAIT_MS = 2000;

/**
 * The value that Telegram keeps on this device under `key`, saving `fresh` if there is none. Unlike the page's own
 * storage it outlives a change of tunnel address. Gives `fresh` where Telegram has no such storage.
 */
export async function getOrSetDeviceValue(key: string, fresh: string): Promise<string> {
  if (!launch.inTelegram || !supports('web_app_device_storage_get_key', launch.version)) return fresh;
  const found = await request(
    'web_app_device_storage_get_key',
    ['device_storage_key_received', 'device_storage_failed'],
    { params: { req_id: 'get', key }, timeout: STORAGE_WAIT_MS, postEvent: post },
  ).catch(() => null);
  if (!found || !('value' in found)) return fresh;
  if (found.value) return found.value;
  post('web_app_device_storage_save_key', { req_id: 'save', key, value: fresh });
  return fresh;
}
