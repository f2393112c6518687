"""A student at a real server."""

from pathlib import Path

from serving import RW, Remote, ok

FILES = Path(__file__).with_name("files")
HOMEWORK = FILES / "homework.yaml"
LAB = FILES / "stride.yaml"


class Student:
    def __init__(self, server, student_id, lesson="homework"):
        self.server, self.http = server, server.http
        self.path = f"/api/lessons/{lesson}"
        if student_id is not None:
            ok(self.http.put("/api/course/student", json={"student": student_id}))

    def lesson(self):
        return ok(self.http.get(self.path))

    def post(self, task, action, **body):
        return self.http.post(f"{self.path}/tasks/{task}/{action}", json=body)

    def start(self, task, **body):
        return Remote(self.server, ok(self.post(task, "start", **body)))

    def solution(self, task):
        return ok(self.http.get(f"{self.path}/tasks/{task}/solution"))

    def attempt(self, task, *lines, **answers):
        machine = self.start(task)
        for line in lines:
            ok(machine.post("/calls", do=line.replace("RW", RW)))
        result = ok(self.post(task, "check", machine=machine.opened["id"], answers=answers))
        machine.delete()
        return result

    def solve(self, task):
        solution = self.solution(task)
        return self.attempt(
            task, *(line["do"] for line in solution["lines"]), **solution["answers"]
        )

    def submission(self):
        response = self.http.get(f"{self.path}/submission")
        assert response.status_code == 200
        return response.content
