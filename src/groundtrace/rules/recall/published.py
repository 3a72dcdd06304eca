"""Published recall against context length.

RULER: the README of github.com/NVIDIA/RULER at commit c3f5e3b4. NoLiMa: the README of github.com/adobe-research/NoLiMa
at commit 7532e4ee. Looking up an id is a literal match, as RULER's tasks are, so NoLiMa is kept only for the models
that RULER does not list.
"""

from groundtrace.rules.recall.profile import Point, RecallProfile

THOUSAND = 1000

# The row's name | names that it is served under | effective length in K (0: under the first column) | scores
RULER_COLUMNS = (4, 8, 16, 32, 64, 128)
RULER = """\
Jamba-1.5-large (94B/398B) | jamba-1.5-large | 128 | 96.7 96.6 96.4 96.0 95.4 95.1
Gemini-1.5-pro | gemini-1.5-pro | 128 | 96.7 95.8 96.0 95.9 95.9 94.4
Qwen2.5-14B-Instruct-1M (14B) | qwen2.5-14b-1m | 128 | 97.5 97.1 94.6 94.9 94.9 92.2
Qwen3-235B-A22B (235B) | qwen3-235b-a22b qwen3-235b | 128 | 97.7 97.2 96.4 95.1 93.3 90.6
Qwen3-14B (14B) | qwen3-14b | 128 | 98.0 97.8 96.4 96.1 94.0 85.1
Jamba-1.5-mini (12B/52B) | jamba-1.5-mini | 128 | 95.6 95.6 94.8 94.6 92.8 90.0
Qwen3-32B (32B) | qwen3-32b | 128 | 98.4 96.0 96.2 94.4 91.8 85.6
EXAONE-4.0-32B (32B) | exaone-4-32b | 128 | 96.3 94.9 93.9 93.6 91.7 88.2
Qwen2.5-7B-Instruct-1M (7B) | qwen2.5-7b-1m | 128 | 96.8 95.3 93.0 91.1 90.4 84.4
Qwen3-30B-A3B (30B) | qwen3-30b-a3b qwen3-30b | 64 | 96.5 97.0 95.3 92.4 89.1 79.2
GPT-4-1106-preview | gpt-4-1106 | 64 | 96.6 96.3 95.2 93.2 87.0 81.2
Llama3.1 (70B) | llama-3.1-70b | 64 | 96.5 95.8 95.4 94.8 88.4 66.6
Qwen3-8B (8B) | qwen3-8b | 64 | 96.3 96.0 91.8 91.2 82.1 77.4
Mistral-Large-2411 (123B) | mistral-large-2411 | 64 | 96.4 96.3 95.3 94.0 85.9 48.1
Command-R-plus-0824 (104B) | command-r-plus-0824 command-r-plus-08-2024 | 32 | 96.0 95.1 94.0 92.4 85.4 64.6
Qwen2 (72B) | qwen2-72b | 32 | 96.9 96.1 94.9 94.1 79.8 53.7
Command-R-plus (104B) | command-r-plus | 32 | 95.6 95.2 94.2 92.0 84.3 63.1
Command-R-0824 (32B) | command-r-0824 command-r-08-2024 | 64 | 94.7 93.7 93.1 90.8 86.6 74.7
GLM4 (9B) | glm-4-9b glm-4-9b-1m | 64 | 94.7 92.8 92.1 89.9 86.7 83.1
Llama3.1 (8B) | llama-3.1-8b | 32 | 95.5 93.8 91.6 87.4 84.7 77.0
ProLong (8B) | prolong-8b llama-3-8b-prolong-512k | 32 | 94.5 92.5 92.3 89.3 83.2 81.6
Command-R (35B) | command-r | 32 | 93.8 93.3 92.4 89.5 84.9 76.0
MegaBeam-Mistral (7B) | megabeam-mistral-7b megabeam-mistral-7b-512k | 32 | 93.8 92.5 92.0 89.2 83.7 83.7
Mistral-Large-2407 (123B) | mistral-large-2407 mistral-large-2 | 32 | 96.2 96.1 95.1 93.0 78.8 23.7
GradientAI/Llama3 (70B) | llama-3-70b-gradient-1048k | 16 | 95.1 94.4 90.8 85.4 80.9 72.1
Mixtral-8x22B (39B/141B) | mixtral-8x22b | 32 | 95.6 94.9 93.4 90.9 84.7 31.7
Yi (34B) | yi-34b-200k | 32 | 93.3 92.2 91.3 87.5 83.2 77.3
Qwen3-4B (4B) | qwen3-4b | 64 | 95.1 93.6 91.0 87.8 77.8 66.0
EXAONE-4.0-1.2B (1.2B) | exaone-4-1.2b | 32 | 87.0 86.7 88.8 81.1 77.4
Phi3-mini (3.8B) | phi-3-mini phi-3-mini-128k | 32 | 92.2 91.5 90.7 87.5 80.6 66.7
Phi3-medium (14B) | phi-3-medium phi-3-medium-128k | 32 | 93.3 93.2 91.1 86.8 78.6 46.1
Mixtral-8x7B (12.9B/46.7B) | mixtral-8x7b | 32 | 94.9 92.1 92.5 85.9 72.4 44.5
GradientAI/Llama3 (8B) | llama-3-8b-gradient-1048k | 16 | 92.8 90.3 85.7 79.9 76.3 69.5
FILM-7B (7B) | film-7b | 32 | 92.8 88.2 88.1 86.9 70.1 27.1
InternLM2.5 (7B) | internlm2.5-7b internlm2.5-7b-1m | 4 | 88.1 85.5 84.5 82.7 75.5 68.9
Mistral (7B) | mistral-7b | 16 | 93.6 91.2 87.2 75.4 49.0 13.8
Mistral-Nemo | mistral-nemo | 16 | 87.8 87.2 87.7 69.0 46.8 19.0
GLM3 (6B) | chatglm3-6b-128k glm3-6b | 4 | 87.8 83.4 78.6 69.9 56.0 42.0
LWM (7B) | lwm-7b lwm-text-1m | 0 | 82.3 78.4 73.7 69.1 68.1 65.0
DBRX (36B/132B) | dbrx | 8 | 95.1 93.8 83.6 63.1 2.4 0.0
Qwen1.5 (72B) | qwen1.5-72b | 8 | 94.9 93.8 78.0 67.8 0.0 0.0
Together (7B) | llama-2-7b-32k | 4 | 88.2 81.1 69.4 63.0 0.0 0.0
LongChat (7B) | longchat-7b longchat-7b-32k | 0 | 84.7 79.9 70.8 59.3 0.0 0.0
LongAlpaca (13B) | longalpaca-13b | 0 | 60.6 57.0 56.6 43.6 0.0 0.0
"""
NOLIMA_COLUMNS = (1, 2, 4, 8, 16, 32)
NOLIMA = """\
GPT-4o | gpt-4o | 8 | 98.1 98.0 95.7 89.2 81.6 69.7
Llama 3.3 70B | llama-3.3-70b | 2 | 94.2 87.4 81.5 72.1 59.5 42.7
Llama 3.1 405B | llama-3.1-405b | 2 | 89.0 85.0 74.5 60.1 48.4 38.0
Llama 4 Maverick | llama-4-maverick llama-4-maverick-17b llama-4-maverick-17b-128e | 2 | 81.6 78.3 68.8
Gemini Flash 2.0 | gemini-flash-2.0 | 4 | 87.7 87.5 77.9 64.7 48.2 41.0
Gemma 3 27B | gemma-3-27b | 0 | 73.3 65.6 48.1 32.7 20.2 9.5
Claude 3.5 Sonnet | claude-3.5-sonnet | 4 | 85.4 84.0 77.6 61.7 45.7 29.8
Gemma 3 12B | gemma-3-12b | 1 | 74.7 61.8 39.9 27.4 16.8 7.3
Gemini 1.5 Flash | gemini-1.5-flash | 0 | 68.6 61.6 51.0 44.4 35.5 28.6
GPT-4o mini | gpt-4o-mini | 0 | 67.7 58.2 44.1 32.6 20.6 13.7
Llama 4 Scout | llama-4-scout llama-4-scout-17b llama-4-scout-17b-16e | 1 | 72.3 61.8 50.8 35.5 26.9 21.6
Gemma 3 4B | gemma-3-4b | 0 | 50.3 35.3 16.4 7.5 2.3 0.9
"""


def published_profiles() -> list[tuple[str, RecallProfile]]:
    """Each profile under each of its names, the row's own included."""
    profiles = []
    for table, columns in ((RULER, RULER_COLUMNS), (NOLIMA, NOLIMA_COLUMNS)):
        for row in table.splitlines():
            model, names, effective, scores = row.split(" | ")
            measured = zip(columns, scores.split(), strict=False)
            profile = RecallProfile(
                model=model,
                source="RULER" if table is RULER else "NoLiMa",
                honest_range=int(effective) * THOUSAND,
                points=tuple(Point(length * THOUSAND, float(score) / 100) for length, score in measured),
            )
            # Read as a host's prefix, "GradientAI/" would leave the name of another model.
            profiles += [(name, profile) for name in (*names.split(), model.replace("/", " "))]
    return profiles
