# Tags a new version, such as v1.3.0, and moves its major tag, such as v1, which users' workflows name.
# Only ci.yml starts it, once the checks have passed on main. CONTRIBUTING.md says how to release.
name: Release

on:
  workflow_call:

permissions: {}

jobs:
  tag:
    # There is no concurrency group, since a group could cancel the waiting run of a new version.
    # The push below is what keeps two runs at once safe.
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write # to push the tags
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # to tell whether the major tag would move forwards
          persist-credentials: true # for the push; this job runs none of the repository's code
      - name: Tag the version if it is new
        shell: bash
        run: |
          version=$(python3 -I -c 'import sys, tomllib; print(tomllib.load(sys.stdin.buffer)["project"]["version"])' <pyproject.toml)
          final='[0-9]+\.[0-9]+\.[0-9]+'
          if ! [[ $version =~ ^$final$ ]]; then
            echo "The version in pyproject.toml is not three plain numbers, so nothing is released."
            exit 0
          fi
          tag="v$version"
          major="v${version%%.*}"

          for _ in 1 2 3; do
            git fetch --quiet --force origin 'refs/tags/*:refs/tags/*'
            if git show-ref --quiet --verify "refs/tags/$tag"; then
              echo "$tag is already released."
              exit 0
            fi

            refs=("HEAD:refs/tags/$tag")
            highest=$({ git tag --list "$major.*"; echo "$tag"; } | grep -Ex "v$final" | sort -V | tail -n 1)
            current=$(git rev-parse --quiet --verify "refs/tags/$major" || true)
            if [ "$highest" != "$tag" ]; then
              echo "::warning::$major stays where it is, because $highest is higher than $tag."
            elif [ -n "$current" ] && ! git merge-base --is-ancestor "$current" HEAD; then
              echo "::warning::$major stays where it is, because this commit does not descend from it."
            else
              refs+=("HEAD:refs/tags/$major")
            fi

            # Both tags are written or neither is. If another run has changed one since the fetch, look again.
            if git push --atomic --force-with-lease="refs/tags/$major:$current" origin "${refs[@]}"; then
              exit 0
            fi
          done
          echo "::error::$tag could not be pushed. The log above has the reason, and CONTRIBUTING.md says how to release by hand."
          exit 1
