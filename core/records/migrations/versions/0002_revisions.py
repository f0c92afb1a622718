"""Patients with an identity of their own, revisions, drafts and the inbox. A case's document stays as it is."""

import sqlalchemy as sa
from alembic import context, op

from echoslide.core.errors import EchoslideError
from echoslide.core.review.patient import name_in_any_order

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _patients()
    _revisions()
    _drafts()
    _sign_ins()
    _tombstones()
    _clinic()
    _inbox()
    if op.get_bind().dialect.name == "postgresql":
        _no_statistics()


def _patients() -> None:
    """The tag of a name was the key. It stays the key, so the audit trail still finds them."""
    for column in ("name_tag", "id_tag"):
        op.add_column("people", sa.Column(column, sa.String(64)))
        op.create_index(f"ix_people_{column}", "people", [column])
    connection, store = op.get_bind(), context.config.attributes["store"]
    for tag, sealed in connection.execute(sa.text("SELECT tag, sealed FROM people")).all():
        if store.key.opens(sealed):
            row = {"tag": tag, "name": store.key.tag(name_in_any_order(store.unseal(sealed)))}
            connection.execute(sa.text("UPDATE people SET name_tag = :name WHERE tag = :tag"), row)


def _revisions() -> None:
    op.create_table(
        "revisions",
        sa.Column("case", sa.String(12), sa.ForeignKey("cases.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("person", sa.String(64), sa.ForeignKey("people.tag"), index=True),
        sa.Column("sealed_listing", sa.LargeBinary, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.add_column("cases", sa.Column("revision", sa.Integer, nullable=False, server_default="1"))
    for case_id in op.get_bind().scalars(sa.text("SELECT id FROM cases")).all():
        _complete_listing(case_id)
    op.execute("INSERT INTO revisions SELECT id, revision, person, sealed_listing, sealed FROM cases")
    op.drop_column("cases", "sealed_listing")
    op.drop_column("cases", "sealed")


def _complete_listing(case_id: str) -> None:
    """Lists now say who signed, which only the document knew. A damaged one must not keep the others shut."""
    connection, store = op.get_bind(), context.config.attributes["store"]
    row = connection.execute(sa.text("SELECT sealed_listing, sealed FROM cases WHERE id = :id"), {"id": case_id}).one()
    if not store.key.opens(row.sealed_listing):
        return
    listing = store.unseal(row.sealed_listing)
    try:
        reviewer = store.unseal(row.sealed)["chart"]["reviewed_by"]
    except (EchoslideError, KeyError):
        reviewer = None
    connection.execute(
        sa.text("UPDATE cases SET revision = :revision, sealed_listing = :listing WHERE id = :id"),
        {"id": case_id, "revision": listing["revision"], "listing": store.seal(listing | {"reviewed_by": reviewer})},
    )


def _drafts() -> None:
    op.create_table(
        "drafts",
        sa.Column("id", sa.String(12), primary_key=True),
        sa.Column("owner", sa.String(64), nullable=False, index=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("changed", sa.BigInteger, nullable=False),
        sa.Column("sealed_listing", sa.LargeBinary, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "draft_images",
        sa.Column("case", sa.String(12), sa.ForeignKey("drafts.id"), primary_key=True),
        sa.Column("tag", sa.String(64), primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )


def _sign_ins() -> None:
    op.create_table(
        "sign_ins",
        sa.Column("tag", sa.String(64), primary_key=True),
        sa.Column("ended", sa.Boolean, nullable=False),
        sa.Column("expires", sa.BigInteger, nullable=False),
    )


def _tombstones() -> None:
    op.create_table(
        "tombstones",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("laid", sa.BigInteger, nullable=False),
        sa.Column("sealed", sa.LargeBinary),
    )


def _clinic() -> None:
    op.create_table(
        "clinic",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("case", sa.String(12), sa.ForeignKey("cases.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )


def _inbox() -> None:
    op.create_table(
        "inbox",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("changed", sa.BigInteger, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "inbox_files",
        sa.Column("tag", sa.String(64), primary_key=True),
        sa.Column("instance", sa.String(64), nullable=False, index=True),
        sa.Column("study", sa.String(64), sa.ForeignKey("inbox.id"), nullable=False, index=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("sealed_thumbnail", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "inbox_parts",
        sa.Column("file", sa.String(64), sa.ForeignKey("inbox_files.tag"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )


def _no_statistics() -> None:
    """ANALYZE copies sample values into pg_stats, where erasure cannot reach. Restating a type drops those there."""
    about_people = {
        "people": ("sealed", "name_tag", "id_tag"),
        "templates": ("sealed", "sealed_lobe"),
        "revisions": ("sealed", "sealed_listing"),
        "images": ("sealed", "tag"),
        "drafts": ("sealed", "sealed_listing"),
        "draft_images": ("sealed", "tag"),
        "tombstones": ("sealed",),
        "inbox": ("sealed", "id"),
        "inbox_files": ("sealed", "sealed_thumbnail", "tag", "instance", "study"),
        "inbox_parts": ("sealed", "file"),
    }
    for table, columns in about_people.items():
        for column in columns:
            kind = "bytea" if column.startswith("sealed") else "varchar(64)"
            op.execute(f"ALTER TABLE {table} ALTER {column} TYPE {kind}, ALTER {column} SET STATISTICS 0")
