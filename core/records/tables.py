"""The tables as they are today. Every `sealed` column is encrypted; `migrations/` builds them."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, MetaData, String, Table

metadata = MetaData()

# One row, which proves the key and counts changes to the registry.
state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
    Column("changes", Integer, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("tag", String(64), primary_key=True),  # the patient's key, which outlasts any change of their details
    Column("sealed", LargeBinary, nullable=False),  # JSON: a `Patient`
    Column("name_tag", String(64), index=True),  # of the name, folded and in any order
    Column("id_tag", String(64), index=True),
)

templates = Table(
    "templates",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("person", String(64), ForeignKey("people.tag"), nullable=False, index=True),
    Column("feature_version", Integer, nullable=False),
    Column("sealed", LargeBinary, nullable=False),  # JSON: features, view, digest, outline, consent
    Column("sealed_lobe", LargeBinary, nullable=False),  # PNG
)

cases = Table(
    "cases",
    metadata,
    Column("id", String(12), primary_key=True),
    Column("person", String(64), ForeignKey("people.tag"), index=True),
    Column("revision", Integer, nullable=False, server_default="1"),  # the latest
)

revisions = Table(
    "revisions",
    metadata,
    Column("case", String(12), ForeignKey("cases.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("person", String(64), ForeignKey("people.tag"), index=True),
    Column("sealed_listing", LargeBinary, nullable=False),  # JSON: a `Listing`
    Column("sealed", LargeBinary, nullable=False),  # JSON: the case's document
)

images = Table(
    "images",
    metadata,
    Column("case", String(12), ForeignKey("cases.id"), primary_key=True),
    Column("tag", String(64), primary_key=True),
    Column("sealed", LargeBinary, nullable=False),  # PNG
)

drafts = Table(
    "drafts",
    metadata,
    Column("id", String(12), primary_key=True),
    Column("owner", String(64), nullable=False, index=True),
    Column("revision", Integer, nullable=False),
    Column("changed", BigInteger, nullable=False),  # seconds since 1970
    Column("sealed_listing", LargeBinary, nullable=False),  # JSON: a `Listing`, and the saved case that it is from
    Column("sealed", LargeBinary, nullable=False),  # JSON: the case's document
)

draft_images = Table(
    "draft_images",
    metadata,
    Column("case", String(12), ForeignKey("drafts.id"), primary_key=True),
    Column("tag", String(64), primary_key=True),
    Column("sealed", LargeBinary, nullable=False),  # PNG
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),  # JSON: at, by, action, patient's key, what
)

microscopes = Table(
    "microscopes",
    metadata,
    Column("tag", String(64), primary_key=True),
    Column("sealed", LargeBinary, nullable=False),  # JSON: name and µm per pixel
)

# One row.
clinic = Table(
    "clinic",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False),  # JSON: a `Clinic`
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("case", String(12), ForeignKey("cases.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False),  # JSON: a `Delivery`
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", String(64), primary_key=True),  # the tag of the study's UID and its patient
    Column("changed", BigInteger, nullable=False),  # seconds since 1970: the last arrival or opening
    Column("sealed", LargeBinary, nullable=False),  # JSON: a `StudyFacts`
)

inbox_files = Table(
    "inbox_files",
    metadata,
    Column("tag", String(64), primary_key=True),  # of the instance's UID, its first frame and its length
    Column("instance", String(64), nullable=False, index=True),  # the tag of that UID alone
    Column("study", String(64), ForeignKey("inbox.id"), nullable=False, index=True),
    Column("size", BigInteger, nullable=False),
    Column("sealed", LargeBinary, nullable=False),  # JSON: a `FileFacts`
    Column("sealed_thumbnail", LargeBinary, nullable=False),  # JPEG
)

# A file as it was sent, in parts, since neither database holds a value of over a gigabyte.
inbox_parts = Table(
    "inbox_parts",
    metadata,
    Column("file", String(64), ForeignKey("inbox_files.tag"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False),
)

# Each sign-in that has been seen, until it would have run out. Backups leave them out.
sign_ins = Table(
    "sign_ins",
    metadata,
    Column("tag", String(64), primary_key=True),
    Column("ended", Boolean, nullable=False),
    Column("expires", BigInteger, nullable=False),  # seconds since 1970
)

# One for each erasure, for the cases that were open at the time. Backups leave them out.
tombstones = Table(
    "tombstones",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("laid", BigInteger, nullable=False),  # seconds since 1970
    Column("sealed", LargeBinary),  # JSON: a `Tombstone`, until it expires
)

# Work that can be done again, and so is left out of backups.
blocks = Table(
    "blocks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("survey", String(64), nullable=False, index=True),
    Column("day", Integer, nullable=False),
    Column("sealed", LargeBinary, nullable=False),  # JSON: a block and what was found in it, or the region chosen
)

latest_revisions = revisions.join(cases, (cases.c.id == revisions.c.case) & (cases.c.revision == revisions.c.number))
