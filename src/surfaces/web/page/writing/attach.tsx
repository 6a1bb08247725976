import type { VNode } from 'preact';
import { attachmentTooLarge, LIMITS } from '../../../../mail/limits.ts';
import { showSize } from '../attachment.tsx';
import { Icon } from '../icons.tsx';
import { type DraftFile, keepFile } from './draft-files.ts';

export async function attach(file: File): Promise<DraftFile> {
  if (file.size > LIMITS.attachmentBytes) throw attachmentTooLarge(file.name);
  const attached = { id: crypto.randomUUID(), name: file.name, size: file.size };
  await keepFile(attached, file);
  return attached;
}

export function AttachButton({ onChoose }: { onChoose(files: File[]): void }): VNode {
  return (
    <label class="button attach">
      <Icon name="file" /> Attach
      <input
        type="file"
        multiple
        onChange={({ currentTarget: input }) => {
          onChoose([...(input.files ?? [])]);
          input.value = '';
        }}
      />
    </label>
  );
}

export function AttachedFiles({
  files,
  onRemove,
}: {
  files: DraftFile[];
  onRemove(file: DraftFile): void;
}): VNode | null {
  if (files.length === 0) return null;
  return (
    <ul class="attached" aria-label="Attached files">
      {files.map((file) => (
        <li key={file.id}>
          <Icon name="file" /> <bdi>{file.name}</bdi> <span class="faint">{showSize(file.size)}</span>
          <button type="button" class="quiet" aria-label={`Remove ${file.name}`} onClick={() => onRemove(file)}>
            <Icon name="close" />
          </button>
        </li>
      ))}
    </ul>
  );
}
