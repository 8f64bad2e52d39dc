import json

import pytest

from labelsure import InputError
from labelsure.tables import ReadOptions, read_answers

ROWS = [("p1", "1", "cat"), ("p1", "2", "dog"), ("p2", "1", "dog")]


def annotation(author, *choices, **more):
    result = [{"from_name": "animal", "type": "choices", "value": {"choices": choices}}] if choices else []
    return {"id": 9, "completed_by": author, "result": result, "was_cancelled": not choices} | more


LABEL_STUDIO = [
    {
        "id": 1,
        "data": {"id": "p1", "label": "old"},
        "annotations": [annotation(1, "cat"), annotation({"id": 2}, "dog")],
    },
    {"id": 2, "data": {"id": "p2", "label": "old"}, "annotations": [annotation(1, "dog"), annotation(2)]},
]
PROLIFIC = [
    {"participant_id": worker, "task_id": task, "response": {"instruction_id": "q", "answer": [{"value": label}]}}
    for task, worker, label in ROWS
]
RESPONSES = [(*row, "submitted") for row in ROWS] + [("p2", "2", "cat", "draft")]
ARGILLA = [
    {
        "id": task,
        "fields": {"text": "A pet"},
        "responses": {"pet": [{"value": v, "user_id": w, "status": s} for t, w, v, s in RESPONSES if t == task]},
    }
    for task in ("p1", "p2")
]
PRODIGY = [
    {"_task_hash": task, "_annotator_id": worker, "label": "PET", "accept": [label], "answer": answer}
    for (task, worker, label, _), answer in zip(RESPONSES, ["accept"] * 3 + ["ignore"], strict=True)
]

# Each export, and what its note must say.
EXPORTS = {
    "label studio json": (json.dumps(LABEL_STUDIO), "1 cancelled annotation"),
    "label studio csv": (
        "animal,annotation_id,annotator,id,item_id,label\ncat,1,1,1,p1,old\ndog,2,2,1,p1,old\ndog,3,1,2,p2,old\n,,,3,p3,\n",
        "1 task that nobody annotated",
    ),
    "prolific json": (json.dumps({"results": PROLIFIC, "meta": {"count": 3}}), ""),
    "prolific report": (
        "DataPoint_ID,Question,Annotator1_ID,Annotator1_Response,Annotator2_ID,Annotator2_Response\n"
        "p1,What?,1,cat,2,dog\np2,What?,1,dog,,\n",
        "",
    ),
    "toloka": (
        "INPUT:image\tOUTPUT:result\tGOLDEN:result\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "p1\tcat\t\t1\tAPPROVED\np1\tdog\t\t2\tSUBMITTED\n\t\t\t\t\np2\tdog\tdog\t1\tAPPROVED\np2\tcat\tdog\t2\tREJECTED\n",
        "1 row of rejected",
    ),
    "mechanical turk": (
        "HITId,WorkerId,AssignmentStatus,Input.url,Answer.category.label,Approve,Reject\n"
        "p1,1,Approved,u,cat\np1,2,Submitted,u,dog\np2,1,Approved,v,dog\np2,2,Rejected,v,cat\np2,3,Submitted,v,cat,,spam\n",
        "1 row of rejected",
    ),
    "mechanical turk, several items a row": (
        "HITId,WorkerId,AssignmentStatus,Input.url1,Input.url2,Answer.q1,Answer.q2,Answer.comments\n"
        "h,1,Approved,p1,p2,cat,dog,Nice\ni,2,Approved,p1,,dog,,\n",
        "",
    ),
    "mechanical turk, radio buttons and a task column that groups": (
        "HITId,WorkerId,Input.task,Input.url,Answer.cat.on,Answer.dog.on,Answer.comments\n"
        "p1,1,pilot,u,true,false,\np1,2,pilot,u,false,true,Nice\np2,1,pilot,v,false,true,\n",
        "'Input.task' only groups them",
    ),
    "mechanical turk, named radio buttons": (
        "HITId,WorkerId,Answer.pet.cat,Answer.pet.dog\np1,1,True,False\np1,2,False,True\np2,1,False,True\n",
        "",
    ),
    "crowdflower": (
        "_unit_id,_id,_tainted,_worker_id,which_animal,label,which_animal_gold\n"
        "p1,1,false,1,cat,old,\np1,2,false,2,dog,old,\np2,3,false,1,dog,old,dog\np2,4,true,2,cat,old,dog\n",
        "1 tainted row",
    ),
    "argilla, flat": (
        '{"id": "p1", "pet.responses": ["cat", "dog"], "pet.responses.users": ["1", "2"]}\n'
        '{"id": "p2", "pet.responses": ["dog"], "pet.responses.users": ["1"]}\n{"id": "p3", "pet.responses": null}',
        "1 task that nobody answered",
    ),
    "argilla, nested": (json.dumps(ARGILLA), "1 row of rejected or cancelled"),
    "prodigy": ("\n".join(map(json.dumps, PRODIGY)), "1 row that the annotator ignored"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reads_as_it_comes(saved, name):
    text, note = EXPORTS[name]
    answers = read_answers(saved(text))
    assert answers.frame.drop("confidence").rows() == ROWS
    assert note in " ".join(answers.notes)


def test_one_of_several_questions_must_be_picked(saved):
    path = saved("HITId,WorkerId,Answer.size,Answer.colour\nh,w,big,red\n")
    with pytest.raises(InputError, match=r"several questions.*--label-column"):
        read_answers(path)
    assert read_answers(path, ReadOptions(label_column="colour")).labels == ["red"]
