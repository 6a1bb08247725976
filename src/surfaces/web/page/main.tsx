import { render } from 'preact';
import { App } from './app.tsx';
import { fileSource } from './file-source.ts';
import { ignoreStraySecondClicks } from './second-click.ts';
import { serverSource } from './server-source.ts';
import { restoreTheme } from './theme.ts';
import { restoreDrafts } from './writing/drafts.ts';

const exported = document.getElementById('mail')?.textContent;

restoreTheme();
ignoreStraySecondClicks();
if (!exported) restoreDrafts();
render(<App source={exported ? fileSource(exported) : serverSource()} />, document.getElementById('app') as Element);
