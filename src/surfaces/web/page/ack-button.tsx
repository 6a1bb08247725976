import type { VNode } from 'preact';
import { Icon } from './icons.tsx';
import { useSession } from './session.ts';

export function AckButton({ id, owner }: { id: string; owner: string }): VNode {
  const { source, notify } = useSession();
  const ack = (): Promise<void> =>
    source.write('ack', { id, owner }).then(
      () => notify(`Acked as ${owner}.`),
      (error: Error) => notify(error.message),
    );
  return (
    <button type="button" data-key="a" title={`Ack as ${owner}`} onClick={ack}>
      <Icon name="check" /> Ack
    </button>
  );
}
