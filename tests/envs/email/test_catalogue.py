from envcore.envs.email.tasks.catalogue import distinct_records


def test_a_record_counts_once_in_whatever_order_its_keys_are_written():
    first = {"id": "A1", "address": {"city": "Oslo", "street": "Storgata"}}
    second = {"address": {"street": "Storgata", "city": "Oslo"}, "id": "A1"}
    assert distinct_records([[first], [second, {"id": "A2"}]]) == [first, {"id": "A2"}]
