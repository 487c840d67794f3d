import { type Expression, parseExpressionAt } from "acorn";
import { messageOf } from "../../errors.ts";
import { PARSE_OPTIONS } from "../../instrument/scopes.ts";

/** Parses one expression that the user typed. `refusal` makes the error from the rest of a sentence about it. */
export function parseExpression(text: string, refusal: (fault: string) => Error): Expression {
  let tree: Expression;
  try {
    tree = parseExpressionAt(text, 0, { ...PARSE_OPTIONS, preserveParens: true, checkPrivateFields: false });
  } catch (error) {
    throw refusal(`has a syntax error: ${messageOf(error)}`);
  }
  if (["", ";"].includes(text.slice(tree.end).trim())) return tree;
  throw refusal(`has unexpected text at character ${tree.end + 1}`);
}
