"""What is asked of estimates, one package a question. None of them fits."""
