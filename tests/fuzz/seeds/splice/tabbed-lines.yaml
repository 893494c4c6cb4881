a: b
  	
c: d
  	# e
---
a: "1"
f: []
