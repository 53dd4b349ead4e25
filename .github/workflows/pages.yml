# Publishes the built-in lessons as a site that runs the model, behind deploy/index.html.
# To turn it on in a fork: enable workflows in the Actions tab, set Settings > Pages > Source to
# GitHub Actions, and then push or click "Run workflow".
name: Lessons on GitHub Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

env:
  LESSONS: attention transformer gpt # each becomes NAME/ and NAME.html, and NAME.ko/ and NAME.ko.html

permissions:
  contents: read

concurrency: pages

jobs:
  export:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make .venv/installed
      - name: Export
        run: |
          mkdir site
          for name in $LESSONS; do
            for form in / .html; do
              .venv/bin/headscope export --lecture "$name" --live -o "site/$name$form"
              .venv/bin/headscope export --lecture "$name" --live --language ko -o "site/$name.ko$form"
            done
          done
          cp deploy/index.html site/
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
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
