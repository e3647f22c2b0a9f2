name: Bug report
description: Something does not work.
labels: [bug]
body:
  - type: dropdown
    id: component
    attributes:
      label: Component
      multiple: true
      options:
        - CLI
        - API
        - Import, export
        - Not sure
  - type: input
    id: version
    attributes:
      label: Version
    validations:
      required: true
  - type: textarea
    id: steps
    attributes:
      label: Steps to reproduce
    validations:
      required: true
  - type: checkboxes
    id: systems
    attributes:
      label: Where does it happen?
      options:
        - label: Linux
        - label: Windows
        - label: FreeBSD
