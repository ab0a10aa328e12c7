"""A project that its real tool locks and installs."""

from harness import Symdb
from installers import (
    shell,
    user_variables,
)


class Project:
    def __init__(self, home, *folders):
        self.home, self.folder = home, home / "my project"
        self.folder.mkdir()
        self.variables = user_variables(home, *folders)
        self.symdb = Symdb(home / "db")

    def run(self, command):
        return shell(command, self.folder, self.variables)

    def ask(self, *words, status=1, cwd=None):
        return self.symdb.json(*words, status=status, cwd=cwd or self.folder, env=self.variables)

    def first_fix(self, *words, **options):
        return self.ask(*words, **options)["findings"][0]["fixes"][0]
