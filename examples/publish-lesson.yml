# Publishes the exported lesson on GitHub Pages. It passes actionlint, but has not been run.
#
# 1. In your own copy of Longtail's repository, save this as .github/workflows/publish-lesson.yml.
# 2. Under Settings > Pages, set the source to GitHub Actions.
# 3. Push to main. The run's summary has the lesson's address, which anyone can open.
name: Publish the lesson

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# One at a time, so that an older lesson cannot replace a newer one.
concurrency:
  group: pages

jobs:
  export:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      LONGTAIL_CACHE: ${{ github.workspace }}/cache
    steps:
      - uses: actions/checkout@v5

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Longtail
        # The CPU build of torch comes first. The default one brings gigabytes of CUDA libraries.
        run: |
          python -m pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
          python -m pip install -c requirements.txt .

      - name: Keep the trained runs
        # A run is stored under a hash of its definition, so an older cache is safe to start from.
        uses: actions/cache@v4
        with:
          path: ${{ env.LONGTAIL_CACHE }}
          key: longtail-runs-${{ hashFiles('longtail/**/*.py', '**/*.toml') }}
          restore-keys: longtail-runs-

      - name: Train what is missing, and export
        # For a lesson of your own, add: --lesson my-lesson.toml
        run: longtail export site

      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: export
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
