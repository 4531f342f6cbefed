"""The first format."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("lab", sa.Text(), nullable=False),
        sa.Column("turns", sa.Integer(), server_default="0", nullable=False),
        sa.Column("guided_turns", sa.Integer(), server_default="0", nullable=False),
        sa.Column("credits_used", sa.Integer(), server_default="0", nullable=False),
        sa.Column("l3_used", sa.Integer(), server_default="0", nullable=False),
        sa.Column("usd", sa.Double(), server_default="0", nullable=False),
        sa.Column("extra_credits", sa.Integer(), server_default="0", nullable=False),
        sa.Column("extra_l3", sa.Integer(), server_default="0", nullable=False),
        sa.Column("extra_usd", sa.Double(), server_default="0", nullable=False),
        sa.Column("last_l2_at", sa.Double()),
        sa.Column("thread", sa.Text()),
        sa.PrimaryKeyConstraint("term", "user", "lab"),
    )
    op.create_table(
        "audit",
        sa.Column("id", _ID, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text()),
        sa.Column("detail", sa.JSON()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "course",
        sa.Column("id", _ID, nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("paused", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("reloads", sa.Integer(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "requests",
        sa.Column("id", _ID, nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("lab", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("level", sa.Text()),
        sa.Column("route_id", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text()),
        sa.Column("question_key", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("decided_at", sa.Double()),
        sa.Column("decided_by", sa.Text()),
        sa.Column("expires_at", sa.Double()),
        sa.Column("question", sa.Text()),
        sa.Column("message", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("context", sa.JSON()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("requests_by_state", "requests", ["state"])
    op.create_index("requests_by_user", "requests", ["user", "lab", "state"])
    op.create_table(
        "sessions",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "students",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("blocked", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("boost_until", sa.Double()),
        sa.Column("guesses", sa.JSON()),
        sa.Column("attempts", sa.JSON()),
        sa.Column("flagged_at", sa.Double()),
        sa.PrimaryKeyConstraint("term", "user"),
    )
    op.create_table(
        "tokens",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double()),
        sa.Column("revoked_at", sa.Double()),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "totals",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("usd", sa.Double(), server_default="0", nullable=False),
        sa.Column("turns", sa.Integer(), server_default="0", nullable=False),
        sa.Column("L0", sa.Integer(), server_default="0", nullable=False),
        sa.Column("L1", sa.Integer(), server_default="0", nullable=False),
        sa.Column("L2", sa.Integer(), server_default="0", nullable=False),
        sa.Column("L3", sa.Integer(), server_default="0", nullable=False),
        sa.Column("library", sa.Integer(), server_default="0", nullable=False),
        sa.Column("local", sa.Integer(), server_default="0", nullable=False),
        sa.Column("premium", sa.Integer(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("term", "user", "day"),
    )
    op.create_table(
        "turns",
        sa.Column("id", _ID, nullable=False),
        sa.Column("route_id", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("lab", sa.Text(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("deadline", sa.Double(), nullable=False),
        sa.Column("reserved_usd", sa.Double(), server_default="0", nullable=False),
        sa.Column("estimate_usd", sa.Double(), server_default="0", nullable=False),
        sa.Column("credit", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("request_id", sa.BigInteger()),
        sa.Column("thread", sa.Text()),
        sa.Column("arm", sa.Text()),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("policy_rev", sa.Text(), nullable=False),
        sa.Column("requested_level", sa.Text(), nullable=False),
        sa.Column("explicit", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("needed_tier", sa.Text(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("tier", sa.Text(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("overlay", sa.Text()),
        sa.Column("overlay_fingerprint", sa.Text()),
        sa.Column("intent", sa.Text()),
        sa.Column("effort", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("stuck", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("on_fault", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), server_default="0", nullable=False),
        sa.Column("output_tokens", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cost_usd", sa.Double(), server_default="0", nullable=False),
        sa.Column("estimated", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("scpi_retries", sa.Integer(), server_default="0", nullable=False),
        sa.Column("first_token_ms", sa.Double()),
        sa.Column("helpful", sa.Boolean()),
        sa.Column("question_key", sa.Text()),
        sa.Column("why", sa.JSON()),
        sa.Column("faults", sa.JSON()),
        sa.Column("withheld", sa.JSON()),
        sa.Column("failures", sa.JSON()),
        sa.Column("tools", sa.JSON()),
        sa.Column("question", sa.Text()),
        sa.Column("reply", sa.Text()),
        sa.Column("context", sa.JSON()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("route_id"),
    )
    op.create_index("turns_by_question", "turns", ["user", "question_key", "effort"])
    op.create_index(
        "turns_by_thread",
        "turns",
        ["user", "thread", "id"],
        sqlite_where=sa.text("thread IS NOT NULL"),
        postgresql_where=sa.text("thread IS NOT NULL"),
    )
    op.create_index("turns_by_user", "turns", ["user", "started_at", "seq"])
    op.create_index(
        "turns_running",
        "turns",
        ["finished_at", "user", "lab", "level", "credit", "reserved_usd"],
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
    first_row = sa.text("INSERT INTO course (id, term, secret) VALUES (1, 'first', :secret)")
    op.execute(first_row.bindparams(secret=secrets.token_hex(32)))
