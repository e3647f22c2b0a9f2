from triage.github.snapshot import snapshot_from_graphql as thread_from_graphql

__all__ = ["thread_from_graphql"]
