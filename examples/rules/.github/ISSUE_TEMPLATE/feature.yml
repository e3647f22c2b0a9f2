name: Feature request
description: Something is missing.
labels: [enhancement]
body:
  - type: dropdown
    id: component
    attributes:
      label: Component
      options:
        - CLI
        - API
        - Documentation
  - type: textarea
    id: idea
    attributes:
      label: What should it do?
  - type: checkboxes
    id: conduct
    attributes:
      label: Code of conduct
      options:
        - label: I agree to follow it
          required: true
