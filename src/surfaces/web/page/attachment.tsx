import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Attachment } from '../../../mail/records.ts';
import { decodeUtf8, visible } from '../../../mail/text.ts';
import { Icon } from './icons.tsx';
import { highlight } from './markdown.ts';
import { Problem } from './parts.tsx';
import { useSession } from './session.ts';

/** SVG is shown as text instead, because it can run script when opened in its own tab. */
const PICTURES = new Map(Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp' }));
const MAX_SHOWN_CHARACTERS = 200_000;
const AUTO_OPEN_BYTES = { picture: 2_000_000, patch: 4000 };

export function showSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function preview(bytes: Uint8Array, extension: string): string {
  const text = decodeUtf8(bytes);
  if (text === undefined || text.includes('\0')) return 'This file is not text. Save it to open it.';
  const rest = text.length > MAX_SHOWN_CHARACTERS ? '\n… Save the file to read the rest.' : '';
  return highlight(visible(text.slice(0, MAX_SHOWN_CHARACTERS)), extension) + rest;
}

export function AttachmentView({ id, position, name, size }: Attachment & { id: string; position: number }): VNode {
  const { source } = useSession();
  const extension = name.split('.').at(-1)?.toLowerCase() ?? '';
  const picture = PICTURES.get(extension);
  const [isOpen, setOpen] = useState(
    picture ? size <= AUTO_OPEN_BYTES.picture : /^(diff|patch)$/.test(extension) && size <= AUTO_OPEN_BYTES.patch,
  );
  const [shown, setShown] = useState<{ url?: string; html?: string; error?: string }>({});
  useEffect(() => {
    if (!isOpen) return undefined;
    const type = picture ? `image/${picture}` : 'application/octet-stream';
    const loading = source.attachment(id, position).then(
      (bytes) => ({
        url: URL.createObjectURL(new Blob([bytes], { type })),
        html: picture ? '' : preview(bytes, extension),
      }),
      (error: Error) => ({ url: '', error: error.message }),
    );
    loading.then(setShown);
    return () => void loading.then(({ url }) => URL.revokeObjectURL(url));
  }, [isOpen]);

  return (
    <details class="attachment" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="file" />
        <bdi>{name}</bdi>
        <span class="faint">{showSize(size)}</span>
        {isOpen && shown.url && (
          <a href={shown.url} download={name}>
            Save
          </a>
        )}
      </summary>
      <Problem text={shown.error} />
      {shown.url &&
        (picture ? (
          <img src={shown.url} alt={name} />
        ) : (
          <pre>
            <code dangerouslySetInnerHTML={{ __html: shown.html ?? '' }} />
          </pre>
        ))}
    </details>
  );
}
