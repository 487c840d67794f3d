import { javascript } from "@codemirror/lang-javascript";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const HIGHLIGHTS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--code-keyword)" },
  { tag: [tags.string, tags.regexp], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.typeName],
    color: "var(--code-name)",
  },
  { tag: tags.comment, color: "var(--dim)", fontStyle: "italic" },
]);

/** What makes an editor show a file's code, coloured and not to be changed. */
export const readOnlyCode = (file: string): Extension => [
  javascript({ typescript: /\.[cm]?tsx?$/.test(file), jsx: file.endsWith("x") }),
  syntaxHighlighting(HIGHLIGHTS),
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.contentAttributes.of({ "aria-label": `Source of ${file}`, tabindex: "0" }),
];
