"""A visitor who speaks Streamlit's protocol, since a hundred browsers would measure Chromium."""

import json
import time
from dataclasses import dataclass, field

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

LABEL = "Imbalance ratio"


def connection(url: str) -> connect:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    return connect(address, max_size=None, proxy=None, ping_interval=None, open_timeout=60)


@dataclass
class Visitor:
    socket: ClientConnection
    page: str
    query: str
    slider: str = ""
    live: bool = False
    """The slider is the live renderer's, and not Streamlit's own."""
    text: str = ""
    faults: list[str] = field(default_factory=list)

    async def rerun(self, ratio: float | None = None) -> None:
        """Returns once the page has finished, with any frames that came after the first drawing."""
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name = self.query, self.page
        if ratio and self.live:
            move = {"move": {"changes": {"ratio": ratio}, "time": time.time()}}
            state.widget_states.widgets.add(id=self.slider).json_value = json.dumps(move)
        elif ratio:
            widget = state.widget_states.widgets.add(id=self.slider)
            widget.string_array_value.data.append(f"{ratio:g}")
        await self.socket.send(request.SerializeToString())
        self.text = ""
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            match message.WhichOneof("type"):
                case "delta":
                    self._see(message)
                case "page_info_changed":
                    self.query = message.page_info_changed.query_string
                case "script_finished" if message.script_finished == message.FINISHED_SUCCESSFULLY:
                    return

    def _see(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        self.text += element.markdown.body + element.html.body
        if element.slider.label == LABEL:
            self.slider = element.slider.id
        if element.bidi_component.id.endswith(".ratio"):
            self.slider, self.live = element.bidi_component.id, True
            data = json.loads(element.bidi_component.json)
            view = json.loads(data["view"])
            frame = view["base"] | view["changes"][data["stop"]]
            self.text += frame["note"] + frame["answer"]
        if element.HasField("exception") or element.alert.format == element.alert.ERROR:
            self.faults.append(str(element))
