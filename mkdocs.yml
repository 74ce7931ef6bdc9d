# yaml-language-server: $schema=docs/schema.json
site_name: catalog-gen
theme:
  name: material
  features: [navigation.tabs, navigation.sections, content.code.copy]
  icon: {logo: material/bookshelf}
  palette:
    - scheme: default
      media: "(prefers-color-scheme: light)"
      primary: catalog
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - scheme: slate
      media: "(prefers-color-scheme: dark)"
      primary: catalog
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

markdown_extensions:
  - admonition
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  anchors: warn
  omitted_files: warn

nav:
  - Manual:
      - getting-started.md
      - Build a catalog:
          - sources.md
          - deploy.md
          - customising.md
          - links.md
          - zensical.md
      - Write skills:
          - check.md
          - agents.md
          - triggers.md
          - review.md
      - Look after a team:
          - rollout.md
          - team.md
          - audit.md
          - approve.md
          - history.md
          - copies.md
          - usage.md
      - Reference:
          - commands.md
          - configuration.md
          - rules.md
          - data.md
          - glossary.md
          - limits.md
          - performance.md
          - upgrading.md
          - development.md

plugins:
  - catalog-gen:
      intro: These are the skills of Lantern, an imaginary shop. Their faults are there on purpose, to fill the reports.
      roots:
        - {path: examples/policy, tier: managed, name: company policy, owner: Security}
        - {path: examples/storefront, repository: true, owner: Storefront}
        - {path: examples/payments, repository: true, owner: Payments}
        - {path: examples/personal, repository: true, tier: global, name: personal}
        - {path: examples/handbook, name: handbook, owner: Platform}
        - {path: examples/builtin, tier: builtin, name: built in}
      marketplaces:
        - {path: examples/marketplace, name: marketplace, owner: Platform}
      collections:
        - name: new-engineer
          description: What every engineer needs in the first week, from a design to its release.
          skills: [secret-handling, {source: handbook}, "release:*", deploy]
        - name: first-responder
          description: For the week that you carry the pager.
          skills: ["on-call:*", {tag: security}, {name: db-migration, source: payments}]
      annotations:
        - {skills: [secret-handling], tags: [security]}
