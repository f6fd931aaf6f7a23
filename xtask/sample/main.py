import sys

from todo import TodoList

todos = TodoList()
for argument in sys.argv[1:]:
    todos.add(argument)
print("\n".join(todos.pending()))
