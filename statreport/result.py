class Result:
    def __init__(self, c, i): self.c=c
    def to_dict(self): return self.c
