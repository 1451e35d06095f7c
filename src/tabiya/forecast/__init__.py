"""Give a probability to every result: who will win this game between these people?"""
