import asyncio
import json

import pytest

from groundtrace import Checker, Policy, guard, no_data_response, reports_no_data
from tests.integrations.shop import require


def call(tool, policy=None):
    fastmcp = require("fastmcp")
    from groundtrace.integrations.fastmcp import GuardMiddleware

    async def ask():
        async with fastmcp.Client(server) as client:
            return await client.call_tool(tool.__name__, {}, raise_on_error=False)

    server = fastmcp.FastMCP("shop", middleware=[GuardMiddleware(policy or Policy(fail_closed=True))])
    server.tool(tool)
    return asyncio.run(ask())


def get_rate() -> dict:
    return {"rate": 1.13}


def profiled(**options):
    return Policy(checker=Checker({"tools": {"get_rate": {"required_fields": ["as_of"]}}}), **options)


def test_a_real_result_passes():
    assert call(guard(get_rate)).data == {"rate": 1.13}


def test_a_result_against_its_profile_is_withheld_or_logged(caplog):
    result = call(get_rate, profiled())
    assert (result.is_error, "missing_fields" in result.content[0].text, "1.13" in str(result)) == (True, True, False)
    assert call(get_rate, profiled(tools={"get_rate": "log"})).data == {"rate": 1.13}
    assert "it lacks as_of" in caplog.text


def test_the_model_is_not_invited_to_repeat_a_write():
    assert "do not call it again" in call(get_rate, profiled(writes=["get_rate"])).content[0].text


def test_an_empty_lookup_says_so_and_keeps_its_schema():
    def search_orders() -> list[str]:
        return []

    result = call(search_orders)
    assert (result.data, json.loads(result.content[0].text)["has_data"]) == ([], False)
    assert call(reports_no_data("orders")(search_orders)).data == no_data_response("orders")


def delete_order() -> None:
    return None


def find_order() -> list[str]:
    raise TimeoutError


@pytest.mark.parametrize("tool", [delete_order, find_order])
def test_neither_a_write_nor_a_failure_becomes_no_data(tool):
    result = call(tool)
    assert ("no_data" in str(result), result.is_error) == (False, tool is find_order)
