BEGIN TRANSACTION;
CREATE TABLE replies (key TEXT PRIMARY KEY, model TEXT, text TEXT);
INSERT INTO "replies" VALUES('146b31e4e7284a8f2ab411858f4f2716','openai/gpt-6-luna','{"keywords": [{"keyword": "green", "explanation": "It is seen."}]}');
INSERT INTO "replies" VALUES('70c4db2758a8f473109d91ad3ef98517','openai/gpt-6-luna','{"keywords": [{"keyword": "black", "explanation": "It is seen."}]}');
INSERT INTO "replies" VALUES('a5b90b21e23de7662b6cba5d2a6b5c4a','openai/gpt-6-luna','{"keywords": [{"keyword": "mint", "explanation": "It is seen."}]}');
INSERT INTO "replies" VALUES('07883080ec1c4130f802cd3e1ba94b11','openai/gpt-6-luna','{"steps": [{"step": 1, "text": "Steep green tea with green", "keywords": ["green"]}, {"step": 2, "text": "Serve with green", "keywords": ["green"]}]}');
INSERT INTO "replies" VALUES('3a2476568b58e6684095f6b98b078a8b','openai/gpt-6-luna','{"steps": [{"step": 1, "text": "Steep black tea with black", "keywords": ["black"]}, {"step": 2, "text": "Serve with black", "keywords": ["black"]}]}');
INSERT INTO "replies" VALUES('26837d5b28e380575815c2517a45ea2e','openai/gpt-6-luna','{"steps": [{"step": 1, "text": "Steep mint tea with mint", "keywords": ["mint"]}, {"step": 2, "text": "Serve with mint", "keywords": ["mint"]}]}');
INSERT INTO "replies" VALUES('e8123dc131ecfe3d249014d3e6c8b3da','openai/gpt-6-luna','1. Pour the water
2. Serve');
INSERT INTO "replies" VALUES('9ed25446fac36fd52c56bf78a93bfe46','openai/gpt-6-luna','1. Pour the water
2. Serve');
INSERT INTO "replies" VALUES('03e1c5fadb532c6042a98759e5d12c52','openai/gpt-6-luna','{"reason":"It fits.","rating":4}');
INSERT INTO "replies" VALUES('ad10dec3819d4f74777ba592469818a9','openai/gpt-6-luna','{"reason":"It fits.","rating":4}');
INSERT INTO "replies" VALUES('454c5356747eccae670ec73101d0393b','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}, {"reference": 2, "plan": null}]}');
INSERT INTO "replies" VALUES('c4f0271dd9d1817db91e20630efaad9e','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}]}');
INSERT INTO "replies" VALUES('bddfc45ef39bf1ee1814211cfedf209b','openai/gpt-6-luna','{"reason":"It fits.","rating":4}');
INSERT INTO "replies" VALUES('d47da7df509d59e6044325c53dfb0bc6','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}, {"reference": 2, "plan": null}]}');
INSERT INTO "replies" VALUES('e6835ff0689bcaac440c320f9aaf32df','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}]}');
INSERT INTO "replies" VALUES('a8cbed6c2e998ccbe91eff91a5293fef','openai/gpt-6-luna','{"reason":"It fits.","rating":4}');
INSERT INTO "replies" VALUES('66c3814aebfa173201524a837620a5ac','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}, {"reference": 2, "plan": null}]}');
INSERT INTO "replies" VALUES('d186202e1ce739da7b93c8615a2dbb2b','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}]}');
INSERT INTO "replies" VALUES('39da8077f01a9bb5c94cc9225920917c','openai/gpt-6-luna','{"reason":"It fits.","rating":4}');
INSERT INTO "replies" VALUES('46e11cd313a7779d6017a0148ce62a1f','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}, {"reference": 2, "plan": null}]}');
INSERT INTO "replies" VALUES('a703b1971cb3fd7fe963776df67922ed','openai/gpt-6-luna','{"mapping": [{"reference": 1, "plan": null}]}');
INSERT INTO "replies" VALUES('1d019fcc35244831ee75777fbfa9e6fd','llava','.�N;');
COMMIT;
PRAGMA user_version = 1;
