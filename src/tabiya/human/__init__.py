"""Give a probability to every legal move: what would a person of this rating play?"""
