"""Reward rules that people have saved. A name always means the same rules."""

import re

import sqlalchemy as sa

from envcore import registry
from envcore.core.data import quoted
from envcore.core.errors import ConflictError, InvalidInputError
from envcore.core.rewards.rules import Rules
from envcore.store.database import Database
from envcore.store.tables import saved_rules


class SavedRules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, env: str) -> dict[str, Rules]:
        query = sa.select(saved_rules.c.name, saved_rules.c.body).filter_by(env=env)
        with self._database.reading() as connection:
            return {
                name: Rules(**body) for name, body in connection.execute(query.order_by("name"))
            }

    def add(self, env: str, typed_name: str, rules: Rules) -> Rules:
        name = typed_name.strip().lower()
        if not re.fullmatch(r"\w[\w .-]{0,59}", name):
            raise InvalidInputError("Name the rules with up to 60 letters, digits, spaces or - . _")
        built_in = registry.environment(env).built_in_rules
        named = rules.model_copy(update={"name": name, "sparse": False})
        insert = self._database.insert_if_new(saved_rules).returning(saved_rules.c.name)
        with self._database.writing() as connection:
            row = {"env": env, "name": name, "body": named}
            if name in built_in or connection.scalar(insert, row) is None:
                raise ConflictError(f"There are rules named {quoted(name)}. Choose another name.")
        return named
