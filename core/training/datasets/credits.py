"""Who made each public data set, and under what licence."""

CREDITS = {
    "tg3k_gland": ("Wunderling et al. 2017 (OpenCAS); Gong et al. 2023 (TG3K)", "Not stated"),
    "ddti_nodule": ("Pedraza et al. 2015 (DDTI)", '"Open access", no licence seen'),
    "mmotu": ("Zhao et al., arXiv:2207.06799 (MMOTU); labelled at Beijing Shijitan Hospital", "Not stated"),
    "kaggle_pconet": ("A. Choudhari, on Kaggle", "Not stated"),
    "web_frames": ('Figshare "PCOS Dataset", probably from PCOSGen (Handa et al.); model-labelled', "Non-commercial"),
    "abdominal_cysts": ('Kaggle "Ovarian Ultrasound Image Dataset"', "Not stated"),
    "mitos14_fields": ("Roux et al., MITOS-ATYPIA-14", "Not stated"),
    "mitos14_tiles": ("Roux et al., MITOS-ATYPIA-14; look-alike positions model-labelled", "Not stated"),
    "icpr12_fields": ("Roux et al. 2013 (ICPR 2012)", "Not stated"),
    "midesec_fields": ("Nemati et al., MiDeSeC", "Not stated"),
    "brecahad_fields": ("Aksac et al. 2019 (BreCaHAD)", "CC BY 4.0, second-hand"),
    "amibr_patches": (
        "Bertram et al. 2025 (AMi-Br), on MIDOG 2021 and TUPAC16",
        "MIT from its authors; the sources say CC0, CC BY-NC-ND or nothing",
    ),
    "atnorm_br_patches": ("Banerjee et al., arXiv:2506.21444; boxes model-labelled", "MIT"),
    "atnorm_md_patches": ("Banerjee et al., arXiv:2506.21444, on MIDOG++ (Aubreville et al. 2023)", "MIT"),
    "glioma_tiles": ("Glioma-MDC 2025 (ISBI)", "Not stated"),
    "bach": ("Aresta et al. 2019 (ICIAR 2018 BACH)", "CC BY-NC-ND 4.0, second-hand"),
    "bach_alarms": ("Aresta et al. 2019 (ICIAR 2018 BACH); places model-labelled", "CC BY-NC-ND 4.0, second-hand"),
    "bach_quiet": ("Aresta et al. 2019 (ICIAR 2018 BACH)", "CC BY-NC-ND 4.0, second-hand"),
    "monuseg_sites": ("Kumar et al., MoNuSeg", "CC BY-NC-SA 4.0, second-hand"),
    "monuseg_nuclei": ("Kumar et al., MoNuSeg", "CC BY-NC-SA 4.0, second-hand"),
    "breakhis": ("Spanhol et al. 2016 (BreakHis)", "CC BY 4.0, second-hand"),
    "ucsb_breast": ("Drelie Gelasca et al. 2008", "CC BY 3.0, second-hand"),
}
