# Publishes the built-in lessons as pages that run the model.
# To turn it on: Settings > Pages > Source: GitHub Actions.
name: Lessons on GitHub Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

env:
  LESSONS: attention transformer gpt # each becomes NAME.html and NAME.ko.html; the first is also the index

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
            .venv/bin/headscope export --lecture "$name" --live -o "site/$name.html"
            .venv/bin/headscope export --lecture "$name" --live --language ko -o "site/$name.ko.html"
          done
          cp "site/${LESSONS%% *}.html" site/index.html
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
