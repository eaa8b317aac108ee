name: teamlore
description: Check a pull request against the team's decisions, annotate its lines, and write a summary for its reviewer.

inputs:
  base:
    description: The branch that the change is meant for.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  working-directory:
    description: The folder that holds .lore.
    default: .

# Values reach the scripts as variables, since a branch's name can hold shell syntax.
# With -P, Python imports nothing from the repository that is being checked.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install teamlore
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -P -m pip install --quiet --upgrade --target "$RUNNER_TEMP/teamlore" "$GITHUB_ACTION_PATH"

    - name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ${{ runner.temp }}/teamlore
        PYTHONUTF8: "1"
        BASE: ${{ inputs.base }}
      run: |
        branch="${BASE#refs/heads/}"
        refspec="+refs/heads/$branch:refs/remotes/origin/$branch"
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$refspec"
        elif ! git show-ref --quiet --verify "refs/remotes/origin/$branch"; then
          git fetch --quiet --no-tags origin "$refspec"
        fi
        # The check names any linked store that could not be fetched, with the cause.
        "$PYTHON" -P -m teamlore sync > /dev/null 2>&1 || true
        check() { "$PYTHON" -P -m teamlore check --diff "origin/$branch" --format "$1"; }
        status=0
        check markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
        check github
        exit "$status"
