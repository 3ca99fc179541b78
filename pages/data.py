"""The Data page: upload a table, check its columns, read the answer, and predict new rows."""

import streamlit as st

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, page_title, session, shows_instead
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.option_controls import COLUMNS_STEP, STEP_KEY
from overlapcore.dashboard.data import diagnosis, downloads, drafts, predicting, review

UPLOAD, COLUMNS, ANSWER, PREDICT = "1 Upload", COLUMNS_STEP, "3 Answer", "4 Predict"
TITLES = {
    UPLOAD: "Bring your own table",
    COLUMNS: "Were the columns read correctly?",
    ANSWER: "Is the trouble overlap, imbalance, or both?",
    PREDICT: "Which class are the new rows?",
}
# In a link, any other text is one of the answer's tabs.
LINKED = {"upload": UPLOAD, "more": UPLOAD, "rows": COLUMNS, "predict": PREDICT}


def go_on(key: str, open_step: str) -> None:
    """Going past the columns accepts them. A file that cannot be read keeps their step open."""
    step, st.session_state[key] = st.session_state[key], open_step
    if step in (ANSWER, PREDICT) and drafts.pending():
        drafts.accept()
    session().change({STEP_KEY: next((text for text in LINKED if LINKED[text] == step), None)})


def show_path() -> str:
    """Draw the title and the steps, and return the one that is open."""
    state, draft = current(), drafts.pending()
    has_no_table = selected_data.is_missing(state) and not draft
    step = UPLOAD if has_no_table else LINKED.get(state.link.chosen.get(STEP_KEY, ""), ANSWER)
    if draft:
        step = UPLOAD if step == UPLOAD else COLUMNS
        shows_instead(f"{draft.upload.name} (not yet in use)")

    page_title(TITLES[step])
    st.segmented_control(
        "Step",
        list(TITLES),
        default=step,
        required=True,
        key=f"step-{step}",
        on_change=go_on,
        args=(f"step-{step}", step),
        disabled=has_no_table,
        label_visibility="collapsed",
    )
    with st.container(horizontal=True, key="set-aside"):
        drafts.resume_buttons()
    return step


step = show_path()
if step == UPLOAD:
    drafts.uploader()
    downloads.show_all()
elif step == COLUMNS and drafts.in_review():
    review.show_review()
elif absent := downloads.absent():
    st.info(md(f"{absent.title} is not on this machine yet. {absent.by_hand()}"))
    downloads.show_entry(absent)
elif step == COLUMNS:
    review.show_as_read(selected_data.dataset_as_read(current()))
elif step == ANSWER:
    diagnosis.show_answer(selected_data.dataset_as_read(current()))
else:
    predicting.show_prediction(selected_data.dataset_as_read(current()))
