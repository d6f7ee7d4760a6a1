"""Why a cell stays empty."""

from l3_jax.edits.english.writer import column_name, write_piece
from l3_jax.edits.language.cells import ERROR_CODES
from l3_jax.edits.language.names import Columns
from l3_jax.edits.language.pieces import Extract, Row
from l3_jax.edits.language.rules import Rule


def why_not(rule: Rule, row: Row, columns: Columns) -> str:
    """Why a rule does not apply to a row."""
    if not any(row):
        return "the input is blank"
    extracts = [piece for piece in rule.pieces_for(row) or () if isinstance(piece, Extract)]
    piece = next((piece for piece in extracts if piece.apply(row) is None), None)
    if piece is None:
        return "the row meets none of the rule's conditions"
    if any(row[column] in ERROR_CODES for column in piece.columns):
        return "a cell holds an error code"
    return _why_not_piece(piece, row, columns)


def _why_not_piece(piece: Extract, row: Row, columns: Columns) -> str:
    if piece.across and piece.across.read(row) is None:
        lacking = [part for part in piece.across.operands if part.apply(row) is None]
        if lacking and not piece.across.TAKES_BLANKS:
            return _why_not_piece(lacking[0], row, columns)
        return piece.across.LACK
    if not piece.across and not row[piece.column]:
        return f"{column_name(piece.column, columns)} is blank"
    stems = [Extract(piece.column, piece.steps[:count]) for count in range(len(piece.steps) + 1)]
    failed = next(stem for stem in stems[1:] if stem.apply(row) is None)
    step, text = failed.steps[-1], stems[len(failed.steps) - 1].apply(row) or ""
    return step.why_not(text) or f"cannot find {write_piece(failed, columns)}"
