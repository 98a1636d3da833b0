import { tabStorage } from './storage.ts';

const STORAGE_KEY = 'aipager.launch';

/** Telegram and `aipager open` both put the launch data in the fragment. It is kept for reloads, and out of the address bar. */
function takeLaunchParams(): URLSearchParams {
  if (location.hash.includes('tgWebAppData=')) {
    tabStorage.setItem(STORAGE_KEY, location.hash.slice(1));
    history.replaceState(history.state, '', location.pathname + location.search);
  }
  return new URLSearchParams(tabStorage.getItem(STORAGE_KEY) ?? '');
}

const params = takeLaunchParams();

export const launch = {
  /** The signed proof of who opened the app; empty when it was opened by its bare address. */
  initData: params.get('tgWebAppData') ?? '',
  inTelegram: params.has('tgWebAppPlatform'),
  platform: params.get('tgWebAppPlatform'),
  version: params.get('tgWebAppVersion') ?? '6.0',
  themeParams: params.get('tgWebAppThemeParams'),
};

// Opening a fresh link in a tab that already shows the app changes only the fragment.
addEventListener('hashchange', () => location.hash.includes('tgWebAppData=') && location.reload());
