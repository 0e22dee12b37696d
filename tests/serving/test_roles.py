"""The reviewer's, the annotator's and the editor's routes."""

import json

import numpy as np

BO = {"user_id": "bo"}
BAG = {"id": "1", "sensors": {"gyroscope": np.sin(np.arange(100)).tolist()}, "rate_hz": 25}
TEXT = {"id": "guarded", "text": "Rest.", "labels": []}
PERSONAL, REVIEWING, EDITING = {"user", "service"}, {"reviewer", "service"}, {"editor", "service"}
WHO_MAY = {
    "/v1/models/annotator:predict": ({"instances": [BAG | BO]}, PERSONAL),
    "/v1/annotations": ({"annotations": [{**BO, "id": "1", "label": "run"}]}, PERSONAL),
    "/v1/experiments": ({**BO, "habit": "walk", "measure": "mood", "peek": True}, PERSONAL),
    "/v1/experiments:stop": (BO, PERSONAL),
    "/v1/models/experiments:predict": ({"instances": [BO]}, PERSONAL),
    "/v1/annotations:questions": (BO, PERSONAL),
    "/v1/annotations:forget": ({**BO, "label": "run"}, PERSONAL),
    "/v1/quizzes:total": ({"results": [{**BO, "question_id": "q", "correct": True}]}, PERSONAL),
    "/v1/models/reviews:predict": ({"instances": [{"reviewer": "bo"}]}, REVIEWING),
    "/v1/reviews:cards": ({"reviewer": "bo"}, REVIEWING),
    "/v1/reviews:days": ({"reviewer": "bo"}, REVIEWING),
    "/v1/reviews:person": ({**BO, "reviewer": "bo"}, REVIEWING),
    "/v1/labels:check": ({"labels": ["measure:steps"]}, EDITING),
    "/v1/reviews": (
        {"reviews": [{**BO, "date": "2026-01-01", "relevant": True, "reviewer": "bo"}]},
        REVIEWING,
    ),
    "/v1/models/tagger:predict": ({"instances": [{"text": "Rest."}]}, EDITING),
    "/v1/texts": ({"texts": []}, EDITING),
    **dict.fromkeys(("/v1/texts:list", "/v1/labels"), ({}, EDITING)),
    **dict.fromkeys(
        ("/v1/texts:get", "/v1/texts:withdraw", "/v1/texts:delete"), ({"id": "guarded"}, EDITING)
    ),
    **dict.fromkeys(("/v1/texts:label", "/v1/texts:approve"), (TEXT, {"editor"})),
}


def test_each_role_reaches_only_its_own(server):
    for role in ("user", "service", "reviewer", "editor"):
        for name in ("bo", "ana"):
            token = server.token(role, name)
            for path, (body, roles) in WHO_MAY.items():
                allowed = role in roles and (name == "bo" or role in ("service", "editor"))
                status = server.post(path, body, token).status_code
                assert status in ((200, 404) if allowed else (403,)), (role, name, path)


def test_only_a_service_gets_a_groups_quiz_totals(server):
    quiz = WHO_MAY["/v1/quizzes:total"][0] | {"questions": {"q": ["sleep"]}}
    own = server.post("/v1/quizzes:total", quiz, server.token("user", "bo")).json()
    assert (own["group"], own["people"]["bo"][0]["score"]) == (None, 1)
    assert server.post("/v1/quizzes:total", quiz).json()["group"] == own["people"]["bo"]


def test_a_phone_is_asked_once_and_then_known_over_both_protocols(server):
    token, bag = server.token("user", "phone"), BAG | {"user_id": "phone"}
    assert server.predict("annotator", token, **bag)["ask"]
    answer = {"id": "1", "user_id": "phone", "label": "Cycling"}
    assert server.post("/v1/annotations", {"annotations": [answer]}, token).json() == {"stored": 1}
    data = [json.dumps(bag | {"id": "2"})]
    inputs = [{"name": "instances", "shape": [1], "datatype": "BYTES", "data": data}]
    response = server.post("/v2/models/annotator/infer", {"inputs": inputs}, token)
    guess = json.loads(response.json()["outputs"][0]["data"][0])
    assert (guess["label"], guess["sure"], guess["ask"]) == ("bike", True, False)
