a: |
  one

    # two
  three

# A comment.
b:
- |-
  x
- >
  folded
  lines
- c: >-
    last
  d: |
   é
