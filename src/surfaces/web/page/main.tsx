import { render } from 'preact';
import { App } from './app.tsx';
import { fileSource } from './file-source.ts';
import { serverSource } from './server-source.ts';
import { restoreTheme } from './theme.ts';

const exported = document.getElementById('mail')?.textContent;

restoreTheme();
render(<App source={exported ? fileSource(exported) : serverSource()} />, document.getElementById('app') as Element);
