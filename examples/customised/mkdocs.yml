site_name: Lantern skills
theme:
  name: material
  logo: logo.svg
extra_css: [colours.css]

plugins:
  - catalog-gen:
      roots: [../handbook/skills]
      intro: Every skill here is **reviewed** by the platform team.
      templates_dir: templates
