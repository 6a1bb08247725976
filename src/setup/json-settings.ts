/**
 * Edits JSON as text. jsonc-parser's `modify` reformats nearby lines, so `uninstall` could not restore the file
 * exactly.
 */
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { lineAt } from '../mail/text.ts';
import { lineEnding, type Path, type SettingsFormat, SettingsProblem } from './settings-format.ts';

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw new SettingsProblem(reason.toLowerCase(), lineAt(text, first.offset));
  }
  if (root) expectType(text, root, 'object', 'the file');
  return root;
}

function expectType(text: string, node: Node, type: 'object' | 'array', name: string): void {
  if (node.type !== type) throw new SettingsProblem(`${name} should hold an ${type}`, lineAt(text, node.offset));
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, replacement = ''): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** The offset of the comma that follows a node, if one does. */
function commaAfter(text: string, node: Node): number | undefined {
  const gap = /^(?:\s|\/\/.*|\/\*(?:(?!\*\/)[\s\S])*\*\/)*/.exec(text.slice(endOf(node)))?.[0] ?? '';
  return text[endOf(node) + gap.length] === ',' ? endOf(node) + gap.length : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function add(text: string, path: string[], value: unknown, asItem: boolean): string {
  let container = treeOf(text);
  if (!container) {
    const lead = text === '' || text.endsWith('\n') ? text : text + lineEnding(text);
    return add(`${lead}{}${lineEnding(text)}`, path, value, asItem);
  }
  for (const [depth, key] of path.entries()) {
    const child: Node | undefined = findNodeAtLocation(container, [key]);
    if (!child) {
      const nested = path.slice(depth + 1).reduceRight((inner, name) => ({ [name]: inner }), asItem ? [value] : value);
      return append(text, container, `${JSON.stringify(key)}: `, nested);
    }
    expectType(text, child, asItem && depth === path.length - 1 ? 'array' : 'object', `"${key}"`);
    container = child;
  }
  return append(text, container, '', value);
}

/** Appends a member to an object or array, matching the existing layout. */
function append(text: string, container: Node, label: string, value: unknown): string {
  const close = endOf(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  const closesOnOwnLine = text.slice(at, close).includes('\n');
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, container.offset);
  const onOwnLine = last && text.slice(container.offset, last.offset).includes('\n');
  const lineBreak = lineEnding(text) + (onOwnLine ? indentAt(text, last.offset) : outer + unit);
  const spread = lineBreak + label + JSON.stringify(value, null, unit).replaceAll('\n', lineBreak);

  if (!last) return splice(text, at, at, closesOnOwnLine ? spread : spread + lineEnding(text) + outer);
  const member = closesOnOwnLine ? spread : ` ${label}${JSON.stringify(value)}`;
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ',');
}

function remove(text: string, path: Path): string {
  const root = treeOf(text);
  const node = root && findNodeAtLocation(root, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const container = member?.parent;
  if (!member || !container?.children) return text;

  const { children } = container;
  const around = text.slice(container.offset + 1, member.offset) + text.slice(endOf(member), endOf(container) - 1);
  if (children.length === 1 && /^[\s,]*$/.test(around)) {
    return path.length > 1 ? remove(text, path.slice(0, -1)) : splice(text, container.offset, endOf(container), '{}');
  }

  const before = text.slice(0, member.offset);
  // Remove the preceding line break only if another follows, or a `//` comment above would swallow the next token.
  const lead = /^,?[ \t]*\r?\n/.test(text.slice(endOf(member))) ? /(?:\r?\n)?[ \t]*$/ : / ?$/;
  const start = member.offset - (lead.exec(before.slice(before.trimEnd().length))?.[0].length ?? 0);
  const ownComma = commaAfter(text, member);
  if (ownComma !== undefined) return splice(splice(text, ownComma, ownComma + 1), start, endOf(member));
  const previous = children.at(-2);
  const comma = previous && commaAfter(text, previous);
  const without = splice(text, start, endOf(member));
  return comma === undefined ? without : splice(without, comma, comma + 1);
}

export const jsonSettings: SettingsFormat = {
  isBlank: (text) => /^\s*(?:\{\s*\})?\s*$/.test(text),
  parse(text) {
    const root = treeOf(text);
    return root ? getNodeValue(root) : {};
  },
  add,
  remove,
};
