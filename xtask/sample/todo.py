"""A to-do list."""


class TodoList:
    def __init__(self):
        self.items = []

    def add(self, title):
        self.items.append({"title": title, "done": False})

    def finish(self, index):
        self.items[index]["done"] = True

    def pending(self):
        return [item["title"] for item in self.items if not item["done"]]
